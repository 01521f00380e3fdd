export function unrelated(): number {
  return 0;
}
export function total(prices: number[]): number {
  return prices.join("+");
}
