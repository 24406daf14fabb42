# From the top of a clone: micromamba create -f environment.yml (or conda env create)
name: score
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.16
  - jinja2>=3.1
  - joblib>=1.4
  - jsonschema>=4.18
  - lark>=1.2.2
  - matplotlib-base>=3.9
  - networkx>=3.4
  - numba>=0.61
  - numpy>=2
  - openpyxl>=3.1.5
  - pandas>=2.2.2
  - pooch>=1.8
  - psutil>=5.9.8
  - pyarrow>=17
  - pytorch-cpu  # cdt imports it
  - pyyaml>=6.0.1
  - scikit-learn
  - scipy>=1.13,<1.17  # the upper bound is pygam's
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - cdt>=0.6
      - chardet>=7.8
      - gadjid>=0.1
      - pygam>=0.12
      - snakemake>=9
      - -e .[test]
