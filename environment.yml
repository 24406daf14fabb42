# From the top of a clone: micromamba create -f environment.yml (or conda env create)
name: score
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - charset-normalizer
  - filelock
  - jinja2
  - joblib
  - matplotlib-base
  - networkx
  - numba>=0.61
  - numpy>=2
  - openpyxl
  - pandas>=2.2
  - pooch
  - psutil
  - pyarrow
  - pytorch-cpu  # cdt imports it
  - pyyaml
  - scikit-learn
  - scipy>=1.13,<1.17  # the upper bound is pygam's
  - threadpoolctl
  - tqdm
  - pip
  - pip:
      - cdt>=0.6
      - gadjid
      - pygam>=0.12
      - snakemake>=9
      - -e .[test]
