site_name: memvault
site_description: Long-term memory for coding agents, kept as Markdown in git
strict: true
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
markdown_extensions:
  - def_list
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Using it:
      - plugin.md
      - daily-use.md
      - capture.md
      - sources.md
      - models.md
      - recall.md
      - search.md
      - agents.md
      - branches.md
      - layouts.md
      - recipes.md
      - upkeep.md
      - import-export.md
  - With a team:
      - teams.md
      - privacy.md
      - history.md
      - site.md
  - Reference:
      - commands.md
      - settings.md
      - format.md
      - api.md
      - troubleshooting.md
      - figures.md
      - architecture.md
