from atref.cli import console

raise SystemExit(console())
