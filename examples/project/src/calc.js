/** Divides, and refuses to divide by zero. */
export function divide(a, b) {
  if (b === 0) throw new RangeError("division by zero");
  return a / b;
}

export function add(a, b) {
  return a + b;
}
