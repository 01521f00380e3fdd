"""Where bytes live, and the gate and ignore rules above that. Nothing in a higher layer opens or lists a file."""
