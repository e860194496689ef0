"""A memory as a record, and as a Markdown file with front matter."""
