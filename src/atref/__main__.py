from atref.cli import main

raise SystemExit(main())
