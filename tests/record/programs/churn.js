// Makes, runs and drops code without pause, in two threads, and prints a sum of the results.
/* eslint-env node */
const { Worker, isMainThread, parentPort } = require('worker_threads');

function churn() {
  let sum = 0;

  for (let i = 0; i < 300; i++) {
    // The number in a function's name is that of its line.
    const made = new Function(`${'\n'.repeat(i % 50)}return function made${i % 50 + 3}(n) {
      let s = 0; for (let j = 0; j < n; j++) s += [j, ${i}].length + ${i}; return s; }`)();

    sum += made(i % 100 === 0 ? 300000 : 2000) + made(0.5);
    if (i % 100 === 0)
      global.gc();
  }
  return sum;
}

if (isMainThread)
  new Worker(__filename).on('message', (sum) => console.log(sum));
const total = churn();
if (isMainThread)
  console.log(total);
else
  parentPort.postMessage(total);
