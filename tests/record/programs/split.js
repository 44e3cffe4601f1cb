// Spends 60, 30 and 10 per cent of its time in three functions, and prints what each took.
/* eslint-env node */
const fs = require('fs');

function now() {
  process.cpuUsage(); // brings the kernel's count up to date
  return parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'latin1'), 10);
}

function heavy(end, x) {
  while (now() < end) {
    for (let i = 0; i < 200000; i++)
      x = (Math.imul(x, x) + i) % 1000003 % 999983 % 999979; // line 13
  }
  return x;
}

function medium(end, x) {
  while (now() < end) {
    for (let i = 0; i < 200000; i++)
      x = (Math.imul(x, x) + i) % 1000003 % 999983 % 999979;
  }
  return x;
}

function light(end, x) {
  while (now() < end) {
    for (let i = 0; i < 200000; i++)
      x = (Math.imul(x, x) + i) % 1000003 % 999983 % 999979;
  }
  return x;
}

function main() {
  const taken = [0, 0, 0];

  console.log(process.pid);
  for (let round = 0; round < Number(process.argv[2]); round++) {
    for (const [i, work] of [heavy, medium, light].entries()) {
      const start = now();

      work(start + [300e6, 150e6, 50e6][i], 1);
      taken[i] += now() - start;
    }
  }
  console.log(taken.join(' '));
}

main();
