# micromamba create -f environment.yml && micromamba activate collinear && make report
name: collinear
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - make
  - pip
  - jupyterlab>=4.2
  - nbconvert>=7.16
  - numba>=0.61,<0.69
  - pandas>=3.0
  - papermill>=2.6
  - scikit-learn>=1.6
  - seaborn>=0.13
  - statsmodels>=0.14.6
  - pip:
      - --editable .[dev]
