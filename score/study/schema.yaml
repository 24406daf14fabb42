# The structure of a study file, as a JSON Schema. docs/studies.md says what each key means.
# A description completes the message "expected ...". The plug-ins check their own options.
$schema: https://json-schema.org/draft/2020-12/schema
description: a mapping with the keys `seeds`, `data` and `methods`
type: object
additionalProperties: false
properties:
  title: {$ref: "#/$defs/text"}
  extends: {$ref: "#/$defs/text"}
  seeds: {$ref: "#/$defs/seeds"}
  timeout: {$ref: "#/$defs/timeout"}
  data:
    if: {type: array}
    then: {$ref: "#/$defs/some", items: {$ref: "#/$defs/data"}}
    else: {$ref: "#/$defs/data"}
  methods:
    if: {type: array}
    then: {items: {$ref: "#/$defs/method"}}
    else: {$ref: "#/$defs/method"}
  metrics: {$ref: "#/$defs/texts"}
if: {required: [extends]}
else:
  required: [data, methods]
  properties: {methods: {$ref: "#/$defs/some"}}

$defs:
  text:
    description: text (put a number in quotes)
    type: string
    pattern: '^[^\x00]*[^\s\x00][^\x00]*$'
  texts:
    if: {type: array}
    then: {$ref: "#/$defs/some", items: {$ref: "#/$defs/text"}}
    else: {$ref: "#/$defs/text"}
  some: {description: at least one entry, minItems: 1}
  count: {description: a whole number from 1 to 4096, type: integer, minimum: 1, maximum: 4096}
  timeout:
    description: a positive number of seconds
    type: [number, "null"]
    exclusiveMinimum: 0
  seeds:
    description: a count from 1 to 100000, or a list of seeds
    type: [integer, array]
    minimum: 1
    maximum: 100000
    minItems: 1
    items:
      description: a whole number from 0 to 2^32 - 1
      type: integer
      minimum: 0
      maximum: 4294967295
  only:
    description: "a mapping such as {d: [10, 20]}"
    type: object
    additionalProperties: {$ref: "#/$defs/some"}

  data:
    description: a name, or a mapping with 'generator'
    type: [string, object]
    required: [generator]
    properties:
      generator: {$ref: "#/$defs/text"}
      seeds: {$ref: "#/$defs/seeds"}
    additionalProperties: {$ref: "#/$defs/some"}

  # Further keys of a data entry. They are checked later, since a generator's own option comes first.
  tags:
    properties:
      display: {$ref: "#/$defs/text"}
      family: {$ref: "#/$defs/text"}
      blind: {description: true or false, type: boolean}

  method:
    description: a name, or a mapping with 'name'
    type: [string, object]
    if: {required: [command, label]}
    else: {required: [name]}
    properties:
      name: {$ref: "#/$defs/text"}
      label: {$ref: "#/$defs/text"}
      only: {$ref: "#/$defs/only"}
      timeout: {$ref: "#/$defs/timeout"}
    dependentSchemas:
      command:
        properties:
          inputs: {$ref: "#/$defs/texts"}
          description: {$ref: "#/$defs/text"}
          citation: {$ref: "#/$defs/text"}

  # Further keys of a method. They are checked later, since a plug-in's own option comes first.
  settings:
    properties:
      display: {$ref: "#/$defs/text"}
      python: {$ref: "#/$defs/text"}
      threads: {$ref: "#/$defs/count"}
      seeds_per_job: {$ref: "#/$defs/count"}
      gpus: {description: a whole number from 0 to 4096, type: integer, minimum: 0, maximum: 4096}
      memory:
        description: an amount with its unit, such as 8GB or 500MB
        type: string
        pattern: '^\s*(?=[0-9.]*[1-9])[0-9]{1,9}(\.[0-9]+)? *[MGTmgt]([iI]?[bB])?\s*$'
      grid:
        description: "a mapping such as {threshold: [0.2, 0.3]}"
        type: object
        minProperties: 1
        additionalProperties: {$ref: "#/$defs/some"}
      select:
        description: "a mapping such as {metric: shd, seeds: [1000, 1001]}"
        type: object
        required: [metric, seeds]
        additionalProperties: false
        properties:
          metric: {$ref: "#/$defs/text"}
          seeds: {$ref: "#/$defs/seeds"}
          across: {description: true or false, type: boolean}
          only: {$ref: "#/$defs/only"}
      overrides:
        description: "a list such as [{only: {d: 10}, cutoff: 0.01}]"
        type: array
        items:
          description: "a mapping such as {only: {d: 10}, cutoff: 0.01}"
          type: object
          minProperties: 2
          required: [only]
          properties: {only: {$ref: "#/$defs/only"}}
