# The conda way in, and the one for Windows and for Intel Macs:
#   micromamba create -f environment.yml     (or: conda env create -f environment.yml)
name: graph-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pytorch-cpu>=2.6
  - pytorch_geometric>=2.7
  - charset-normalizer>=3.3
  - gensim>=4.4
  - ipywidgets>=7.7.1
  - jupyterlab>=4.3
  - lazy_loader>=0.4
  - matplotlib-base>=3.10
  - networkx>=3.4
  - numpy>=2.0.2
  - openpyxl>=3.1.5
  - opentsne>=1.0.2
  - packaging>=24
  - pandas>=2.2.2
  - pooch>=1.8
  - pyarrow>=18.1
  - python-duckdb>=1.4.4
  - rdkit>=2024.09
  - requests>=2.32
  - scikit-learn>=1.6.1
  - scipy>=1.15
  - seaborn>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - beautifulsoup4
  - hypothesis
  - jupytext
  - nbval
  - pytest
  - pytest-xdist
  - pip
  - pip:
      - --editable .
