"""One prompt from text to result: resolve, load, plan, render. Tools and completion read through the same load."""
