// Workloads whose true answers are known. The first argument chooses one.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Scenes
{
    class Failure<T> : Exception { }

    public class Guest : MarshalByRefObject
    {
        public void Visit() { Program.Until(50, () => Program.Spin(20000)); }
    }

    public static class Program
    {
        const MethodImplOptions Apart = MethodImplOptions.NoInlining;
        delegate int Callback(int rounds);

        [DllImport("hw-mono-helper")] static extern int native_outer(Callback callback, int rounds);
        [DllImport("hw-mono-helper")] static extern int native_spin(int rounds);
        [DllImport("hw-mono-helper")] static extern int native_on_new_thread(Callback callback, int rounds);
        [DllImport("libc")] static extern int clock_gettime(int clock, long[] time);

        static long sink;
        static int[] nothing = null;

        static long CpuMilliseconds()
        {
            var time = new long[2];
            clock_gettime(3, time);
            return time[0] * 1000 + time[1] / 1000000;
        }

        public static void Until(int milliseconds, Action work)
        {
            for (long end = CpuMilliseconds() + milliseconds; CpuMilliseconds() < end;)
                work();
        }

        [MethodImpl(Apart)]
        public static int Spin(int rounds)
        {
            long x = sink;
            for (int i = 0; i < rounds; i++) x = x * 6364136223846793005 + 1; // the hot line
            sink = x;
            return 0;
        }

        [MethodImpl(Apart)] static void Sixty() { Spin(100000); }
        [MethodImpl(Apart)] static void Thirty() { Spin(100000); }
        [MethodImpl(Apart)] static void Ten() { Spin(100000); }

        [MethodImpl(Apart)] static int Called(int rounds) { return Spin(rounds) + native_spin(rounds); }
        [MethodImpl(Apart)] static int Recurse(int depth) { return depth == 1 ? Spin(1000000) : Recurse(depth - 1) + 1; }
        [MethodImpl(Apart)] static int Dereference() { return nothing[0]; }
        [MethodImpl(Apart)] static void Throw() { throw new Failure<List<int>[]>(); }

        [MethodImpl(Apart)]
        static unsafe void Awkward()
        {
            byte* bytes = stackalloc byte[20000];
            try { bytes[0] = 1; } finally { Spin(100000); }
        }

        static Func<int, int> Emit()
        {
            var method = new DynamicMethod("Emitted", typeof(int), new[] { typeof(int) });
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Call, typeof(Program).GetMethod("Spin"));
            il.Emit(OpCodes.Ret);
            return (Func<int, int>) method.CreateDelegate(typeof(Func<int, int>));
        }

        static void CatchNull()
        {
            try { Dereference(); } catch (NullReferenceException) { sink++; }
        }

        static async Task<int> Later()
        {
            await Task.Yield();
            Until(60, () => Spin(100000));
            return 1;
        }

        static void Unload()
        {
            var domain = AppDomain.CreateDomain("guest");
            var path = Assembly.GetExecutingAssembly().Location;
            ((Guest) domain.CreateInstanceFromAndUnwrap(path, "Scenes.Guest")).Visit();
            AppDomain.Unload(domain);
        }

        static void Names()
        {
            var words = new List<string>();
            for (int i = 0; i < 500; i++) words.Add((i * 7919 % 500).ToString());
            Until(100, () => new List<string>(words).Sort(StringComparer.Ordinal));
            Until(60, Awkward);
            var emitted = Emit();
            Until(60, () => emitted(100000));
            var copy = Assembly.Load(File.ReadAllBytes(Assembly.GetExecutingAssembly().Location));
            var guest = copy.GetType("Scenes.Guest");
            for (int i = 0; i < 3; i++) guest.GetMethod("Visit").Invoke(Activator.CreateInstance(guest), null);
            Later().Wait();

            var early = new Thread(() => Until(20, Ten)) { Name = "Named before it started, é" };
            var done = new ManualResetEvent(false);
            var late = new Thread(() => done.WaitOne());
            early.Start();
            late.Start();
            late.Name = "Named by another thread";
            done.Set();
            early.Join();
            late.Join();
        }

        static void Events()
        {
            for (int i = 0; i < 7; i++) GC.Collect(0);
            for (int i = 0; i < 3; i++) GC.Collect();
            for (int i = 0; i < 25; i++)
                try { Throw(); } catch (Exception) { sink++; }
            for (int i = 0; i < 4; i++) CatchNull();
            for (int i = 0; i < 6; i++) Emit()(1);
            Console.WriteLine(GC.CollectionCount(0) + " " + GC.CollectionCount(1));
            for (int i = 0; i < 9; i++) native_outer(Called, 1);
            native_on_new_thread(Called, 1);
        }

        static void Stress()
        {
            var threads = new List<Thread>();
            foreach (Action work in new Action[] { CatchNull, CatchNull, () => Emit()(10), () => GC.Collect(0) })
                threads.Add(new Thread(() => Until(150, work)));
            threads.ForEach(thread => thread.Start());
            for (int i = 0; i < 3; i++) Unload();
            Later().Wait();
            threads.ForEach(thread => thread.Join());
            Console.WriteLine("survived");
        }

        static int Main(string[] arguments)
        {
            switch (arguments[0])
            {
            case "split":
                for (int i = 0; i < 12; i++) { Until(60, Sixty); Until(30, Thirty); Until(10, Ten); }
                break;
            case "mixed":
                Until(300, () => native_outer(Called, 300000));
                for (int i = 0; i < 4; i++) native_on_new_thread(Called, 10000000);
                break;
            case "deep": Until(200, () => Recurse(1000)); break;
            case "names": Names(); break;
            case "events": Events(); break;
            case "unload": Unload(); Until(60, Sixty); break;
            case "null": Until(400, CatchNull); break;
            case "stress": Stress(); break;
            case "exit":
                Until(100, Sixty);
                new Thread(() => { GC.Collect(); Environment.Exit(7); }).Start();
                Thread.Sleep(-1);
                break;
            case "unhandled": Until(100, Sixty); Throw(); break;
            }
            return 0;
        }
    }
}
