"""Everything that touches the user's files. Nothing above this package opens or lists one."""
