# micromamba create -f environment.yml && micromamba run -n nkcore snakemake --cores all
name: nkcore
channels:
  - conda-forge
dependencies:
  - python=3.12
  - altair>=6,<7
  - cloudpickle>=3
  - filelock>=3.16
  - jinja2>=3.1
  - networkx>=3.4
  - numba=0.68
  - numpy>=2
  - platformdirs>=4
  - pyarrow>=18
  - pydantic>=2.11,<3
  - python-duckdb>=1.5,<2
  - pyyaml>=6.0.1
  - ruamel.yaml>=0.19.1
  - scipy>=1.15
  - sqlalchemy>=2.0.45,<2.1
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - vl-convert-python>=1.9,<2
  - pip
  - pip:
      # nkcore itself, with Snakemake, its cluster plugins and DuckDB's SQLAlchemy dialect
      - -e .[cluster]
