# Run `make lint` once to create .venv, then `.venv/bin/pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^memvault/
        pass_filenames: false
      - id: layers
        name: imports point down
        entry: .venv/bin/lint-imports
        language: system
        files: ^memvault/
        pass_filenames: false
      - id: memvault-scan
        name: no secrets
        entry: .venv/bin/memvault scan
        language: system
        types: [text]
