// soak.c for .NET and Mono: each kind of round in managed code, and most of rounds.h beside them.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

static class Soak
{
    [DllImport("rounds")] static extern void soak_prepare(string folder);
    [DllImport("rounds")] static extern void soak_threads(int dice);
    [DllImport("rounds")] static extern void soak_libraries(int dice);
    [DllImport("rounds")] static extern void soak_exceptions(int dice);
    [DllImport("rounds")] static extern void soak_signals(int dice);
    [DllImport("rounds")] static extern void soak_allocation(int dice);

    static volatile bool isOver;
    static readonly int[][] kept = new int[256][];

    static void Check(bool condition, [CallerLineNumber] int line = 0)
    {
        if (!condition)
            throw new InvalidProgramException("Soak.cs:" + line + ": not so");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AddUp(int dice)
    {
        int n = 20000 + dice % 100000;
        double sum = 0;

        for (int i = 1; i <= n; i++)
            sum += i;
        Check(sum == (double) n * (n + 1) / 2);
    }

    static void Threads(int dice)
    {
        int result = 0;
        var thread = new Thread(() => { AddUp(dice); result = dice; }) { Name = "brief" };

        thread.Start();
        Check(Task.Run(() => { AddUp(dice); return dice; }).Result == dice);
        thread.Join();
        Check(result == dice);
        soak_threads(dice);
    }

    // Code that is compiled, run and collected.
    static void Libraries(int dice)
    {
        var method = new DynamicMethod("Emitted", typeof(int), new[] { typeof(int) }, typeof(Soak));
        var code = method.GetILGenerator();

        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4, dice);
        code.Emit(OpCodes.Xor);
        code.Emit(OpCodes.Ret);
        Check(((Func<int, int>) method.CreateDelegate(typeof(Func<int, int>)))(5) == (dice ^ 5));
        for (int i = 0; i < 4; i++)
            soak_libraries(dice / 2 + i);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fail(int depth, int kind, int[] nothing, ref int nUnwound)
    {
        try {
            if (depth > 0)
                return Fail(depth - 1, kind, nothing, ref nUnwound) + 1;
            if (kind == 2)
                throw new FormatException();
            return kind == 0 ? nothing.Length : kind / depth;
        } finally {
            nUnwound++;
        }
    }

    static void Exceptions(int dice)
    {
        Type[] types = { typeof(NullReferenceException), typeof(DivideByZeroException), typeof(FormatException) };
        Type caught = null;
        int nUnwound = 0;

        try {
            Fail(dice % 7, dice % 3, null, ref nUnwound);
        } catch (Exception exception) {
            caught = exception.GetType();
        }
        Check(caught == types[dice % 3] && nUnwound == dice % 7 + 1);
        soak_exceptions(dice);
    }

    static void Processes(int dice)
    {
        var plan = new ProcessStartInfo("/bin/sh", "-c \"echo " + dice + "; exit " + dice % 100 + "\"") {
            UseShellExecute = false, RedirectStandardOutput = true,
        };

        using (var child = Process.Start(plan))
        using (var output = child.StandardOutput) {
            Check(output.ReadToEnd() == dice + "\n");
            child.WaitForExit();
            Check(child.ExitCode == dice % 100);
        }
    }

    static void Signals(int dice)
    {
        soak_signals(dice);
        AddUp(dice);
    }

    static void Allocation(int dice)
    {
        int[] old = kept[dice % kept.Length];
        var names = Enumerable.Range(0, 200).ToDictionary(i => "name " + i, i => (object) i);

        Check(old == null || old.All(value => value == old.Length));
        kept[dice % kept.Length] = Enumerable.Repeat(dice % 1000, dice % 1000).ToArray();
        Check(names.Sum(pair => (int) pair.Value) == 199 * 100);
        soak_allocation(dice);
        if (dice % 64 == 0)
            GC.Collect();
    }

    static void Main(string[] arguments)
    {
        var activities = new Action<int>[] { Threads, Libraries, Exceptions, Processes, Signals, Allocation };
        int[] rests = { 15, 10, 1, 30, 1, 1 };
        var nRounds = new int[activities.Length];
        var threads = new List<Thread>();

        soak_prepare(arguments[1]);
        foreach (int i in Enumerable.Range(0, activities.Length)) {
            threads.Add(new Thread(() => {
                for (var dice = new Random(16 * int.Parse(arguments[0]) + i); !isOver; Thread.Sleep(rests[i])) {
                    activities[i](dice.Next());
                    Interlocked.Increment(ref nRounds[i]);
                }
            }));
            threads[i].Start();
        }

        Action report = () => Console.WriteLine(Process.GetCurrentProcess().Id + string.Concat(
            activities.Select((run, i) => " " + run.Method.Name.ToLowerInvariant() + "=" + nRounds[i])));

        while (Console.ReadLine() != null)
            report();

        isOver = true;
        threads.ForEach(thread => thread.Join());
        report();
    }
}
