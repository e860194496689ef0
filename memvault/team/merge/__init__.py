"""Three-way merges, from paragraphs up to trees. Throughout, the published side comes first and keeps its id."""
