"""`memvault hook`: a thin client, the events that it answers, and the socket by which a warm server does so."""
