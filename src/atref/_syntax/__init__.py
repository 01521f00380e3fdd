"""The one grammar of mentions. Pure: it says how a mention can be read, and resolution picks a reading."""
