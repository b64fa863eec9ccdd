"""The workbench: its API, and the page in static/. Importing a module of this package needs postedit[server]."""
