// Starves the thread pool, or keeps it just as busy without. With a second argument, waits for a profiler first.

using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Pool
{
    const int Orders = 60;
    public static object Latest;

    static async Task<int> FetchAsync() { await Task.Delay(500); return 1; }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static int GetPrice() => FetchAsync().Result;

    static async Task<int> GetPriceAsync()
    {
        for (int i = 0; i < 500000; i++) Latest = new byte[100];
        return await FetchAsync();
    }

    static bool IsProfiler(string thread)
    {
        try { return File.ReadAllText(thread + "/comm") == "hotwick\n"; } catch (IOException) { return false; }
    }

    static void Main(string[] arguments)
    {
        ThreadPool.SetMinThreads(2, 2);
        ThreadPool.SetMaxThreads(Orders + 4, 4);
        Task.Run(() => { }).Wait();
        if (arguments.Length > 1)
        {
            Console.WriteLine("ready");
            while (Directory.GetDirectories("/proc/self/task").Count(IsProfiler) < 2) Thread.Sleep(20);
        }

        if (arguments[0] == "block")
        {
            Task.WaitAll(Enumerable.Range(0, Orders).Select(_ => Task.Run((Func<int>)GetPrice)).ToArray());
        }
        else
        {
            Task.WaitAll(Enumerable.Range(0, Orders).Select(_ => Task.Run((Func<Task<int>>)GetPriceAsync)).ToArray());
            // To block does no harm while no work waits.
            Task.Run(() => Thread.Sleep(300)).Wait();
        }
        // Mono has no such property.
        Console.WriteLine(typeof(ThreadPool).GetProperty("ThreadCount")?.GetValue(null));
    }
}
