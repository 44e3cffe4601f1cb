// The hot function is behind Node's loader of modules.
function hotPrice(order) {
  for (let i = 0; i < 300; i++) order = (order * 31 + 7) % 1000003;
  return order;
}

function sortOrders() {
  const orders = Array.from({ length: 10000 }, (_, i) => i);
  return JSON.stringify(orders.sort((a, b) => hotPrice(a) - hotPrice(b))).length;
}

console.log(sortOrders());
