// A mix of what servers and tools do: calls, objects, JSON, sorting, text and promises.
/* eslint-env node */

function walk(depth) {
  return depth < 2 ? depth : walk(depth - 1) + walk(depth - 2);
}

function handle(number) {
  const rows = Array.from({ length: 2000 }, (_, i) => ({ id: i * 7919 % 10007, name: `row ${i}` }));
  const text = JSON.stringify(rows.sort((a, b) => a.id - b.id));

  return JSON.parse(text).length + text.replace(/row (\d+)/g, '$1').length + walk(22) + number;
}

async function serve() {
  let sum = 0;

  for (let i = 0; i < 500; i++)
    sum += await Promise.resolve(i).then(handle);
  console.log(sum);
}

serve();
