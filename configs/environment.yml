# From a clone: conda env create -f configs/environment.yml
name: mirscan
channels:
  - conda-forge
  - bioconda
  - nodefaults
dependencies:
  - python=3.15
  - blast # optional: it matches the precursors given with --positives
  - c-compiler # pip builds dnaio from source
  - pip
  - pip:
      - ..[reads] # this clone; conda runs pip in this file's folder
