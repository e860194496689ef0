# For a plain `mkdocs build` in this folder, with memvault installed. `memvault site` never reads this file.
site_name: Team memory
docs_dir: memories
theme:
  name: material
  font: false
plugins:
  - memvault:
      code_url: "" # the project's repository, such as https://HOST/OWNER/NAME, for links from citations
