// Makes collections of every kind, and prints how many of each generation the runtime counted.
// Large arrays bring on background collections. So do old objects, and those start with a younger one.

using System;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Collections
{
    class Order { public byte[] Data; }

    static readonly Order[] orders = new Order[6000];
    public static object Latest;

    static bool IsProfiler(string thread)
    {
        try { return File.ReadAllText(thread + "/comm") == "hotwick\n"; } catch (IOException) { return false; }
    }

    [DllImport("libc")] static extern IntPtr memset(IntPtr start, int value, IntPtr size);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Fill(IntPtr block, int times) { while (times-- > 0) memset(block, times, (IntPtr)(1 << 22)); }

    // With no "ret", the method is not valid.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Compile(int length, bool isValid)
    {
        var method = new DynamicMethod("Made", typeof(int), new[] { typeof(int) });
        var code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        for (int i = 0; i < length; i++) { code.Emit(OpCodes.Ldarg_0); code.Emit(i % 2 == 0 ? OpCodes.Mul : OpCodes.Xor); }
        if (isValid) code.Emit(OpCodes.Ret);
        try { ((Func<int, int>)method.CreateDelegate(typeof(Func<int, int>)))(1); } catch (InvalidProgramException) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Doze() { Thread.Sleep(Timeout.Infinite); }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Tidy() { GC.Collect(); }

    static void Main(string[] arguments)
    {
        new Thread(Doze) { IsBackground = true }.Start();
        if (arguments.Length > 0)
        {
            Console.WriteLine("ready");
            while (!Directory.GetDirectories("/proc/self/task").Any(IsProfiler)) Thread.Sleep(20);
            // The counts start after this one.
            GC.Collect();
        }
        int all = -GC.CollectionCount(0), older = -GC.CollectionCount(1), oldest = -GC.CollectionCount(GC.MaxGeneration);
        IntPtr block = Marshal.AllocHGlobal(1 << 22);
        Fill(block, 1);
        for (int i = 0; i < 100; i++) Compile(500, true);
        Compile(1, false);
        Compile(1, false);
        Fill(block, 1000);
        for (int round = 1, next = 0; round <= 300; round++)
        {
            for (int i = 0; i < 400; i++) orders[next++ % orders.Length] = new Order { Data = new byte[4000] };
            Latest = new byte[round % 100 > 70 ? 1 << 20 : 1];
            if (round % 100 == 0) Tidy();
        }
        all += GC.CollectionCount(0);
        older += GC.CollectionCount(1);
        oldest += GC.CollectionCount(GC.MaxGeneration);
        // Mono counts a collection in its own generation alone, and CoreCLR in the younger ones too.
        Console.WriteLine(GC.MaxGeneration == 1 ? all + " " + older : (all - older) + " " + (older - oldest) + " " + oldest);
    }
}
