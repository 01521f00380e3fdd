"""What a mention can name. Each is a `Kind`, and the rest of atref tells them apart by nothing but that interface."""
