# micromamba create -f environment.yml && micromamba run -n nkcore snakemake --cores all
name: nkcore
channels:
  - conda-forge
dependencies:
  - python=3.12
  - altair>=6,<7
  - cloudpickle
  - filelock
  - jinja2
  - numba=0.68
  - numpy>=2
  - platformdirs
  - pyarrow
  - pydantic>=2.10,<3
  - python-duckdb>=1.5,<2
  - ruamel.yaml
  - sqlalchemy=2.0
  - threadpoolctl
  - tqdm
  - vl-convert-python>=1.9,<2
  - pip
  - pip:
      # nkcore itself, with Snakemake, its cluster plugins and DuckDB's SQLAlchemy dialect
      - -e .[cluster]
