// An ASP.NET Core service that loads itself over loopback, and async methods of known shapes. Each
// scenario prints what it measured, as a line of names and numbers.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

static class Figures
{
    const int ThreadClock = 3;
    static readonly ConcurrentDictionary<string, long> totals = new();

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    public static long Cpu()
    {
        var time = new long[2];
        clock_gettime(ThreadClock, time);
        return time[0] * 1000000000 + time[1];
    }

    public static long Now() => Stopwatch.GetTimestamp();

    public static void Add(string name, long amount) =>
        totals.AddOrUpdate(name, amount, (_, total) => total + amount);

    public static void AddLine(string name, [CallerLineNumber] int line = 0) => totals[name] = line;

    public static void Print() =>
        Console.WriteLine(string.Concat(totals.Select(pair => $"{pair.Key} {pair.Value} ")));

    // A unit takes about a millisecond.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ulong Compute(string name, int units)
    {
        long start = Cpu();
        ulong x = 1;
        for (long i = 0; i < units * 750000L; i++)
            x = x * 6364136223846793005 + (x >> 7);
        Add(name, Cpu() - start);
        return x;
    }

    // Notes the least and the most that the methods which start() calls can have waited for their
    // delays. A timer goes by the kernel's coarse clock.
    public static async Task Time(string name, int nDelays, int milliseconds, Func<Task> start)
    {
        long before = Now();
        Task task = start();
        Add(name + "-least", nDelays * Math.Max((milliseconds - 10) * 1000000L - (Now() - before), 0));
        await task;
        Add(name + "-most", nDelays * (Now() - before));
    }
}

static class Pricing
{
    public static async Task<ulong> QuoteAsync(string name, int units)
    {
        await Task.Yield();
        return Figures.Compute(name, units);
    }
}

static class Repo
{
    public static async Task LoadAsync()
    {
        await Task.Delay(200);
    }
}

static class Web
{
    static void Get(Uri address, string path, int count)
    {
        using var client = new TcpClient(address.Host, address.Port);
        using var reader = new StreamReader(client.GetStream());
        for (int i = 0; i < count; i++)
        {
            client.GetStream().Write(Encoding.ASCII.GetBytes($"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n"));
            if (reader.ReadLine() != "HTTP/1.1 200 OK")
                Environment.Exit(1);
            while (reader.ReadLine() != "")
                continue;
        }
    }

    static void Load(Uri address, int count)
    {
        var clients = new[] { ("/cheap", count), ("/burn", count), ("/bare", 2) }
            .Concat(Enumerable.Repeat(("/slow", count / 6), 30))
            .Select(load => new Thread(() => Get(address, load.Item1, load.Item2))).ToList();
        clients.ForEach(client => client.Start());
        clients.ForEach(client => client.Join());
        Figures.Print();
    }

    public static void Serve(bool onRequest, int count)
    {
        var builder = WebApplication.CreateSlimBuilder(new[] { "--hostBuilder:reloadConfigOnChange=false" });
        builder.Logging.ClearProviders();
        var app = builder.Build();
        app.Urls.Add("http://127.0.0.1:0");
        app.MapGet("/cheap", async () => { Figures.AddLine("cheap-line"); await Task.Yield(); await Pricing.QuoteAsync("cheap", 1); });
        app.MapGet("/burn", async (int? unused) => { Figures.AddLine("burn-line"); await Task.Yield(); await Pricing.QuoteAsync("burn", 30); });
        app.MapGet("/slow", async () => { Figures.AddLine("slow-line"); await Figures.Time("slow", 1, 200, Repo.LoadAsync); });
        app.MapGet("/bare", () => Task.Delay(200));
        app.StartAsync().Wait();
        _ = app.WaitForShutdownAsync();

        var address = new Uri(app.Urls.First());
        if (!onRequest)
        {
            Load(address, count);
            return;
        }
        var older = new TaskCompletionSource();
        Task resumed = Shapes.BeginEarly(older.Task);
        Console.WriteLine("ready");
        for (string line; (line = Console.ReadLine()) != null;)
        {
            if (line == "load")
            {
                older.SetResult();
                resumed.Wait();
                Load(address, count);
            }
            else
            {
                Shapes.TellState().Wait();
            }
        }
    }
}

// Runs continuations one after another on a thread of its own, as a window's context does.
class Pump : SynchronizationContext
{
    readonly BlockingCollection<Action> queue = new();

    public override void Post(SendOrPostCallback callback, object state) => queue.Add(() => callback(state));

    public static void Run(Func<Task> start)
    {
        var pump = new Pump();
        SetSynchronizationContext(pump);
        start().ContinueWith(_ => pump.queue.CompleteAdding(), TaskScheduler.Default);
        foreach (Action action in pump.queue.GetConsumingEnumerable())
            action();
        SetSynchronizationContext(null);
    }
}

static class Shapes
{
    public static async Task TellState()
    {
        await Task.Yield();
        bool isTraced = System.Diagnostics.Tracing.EventSource.GetSources()
            .Any(source => source.Name.EndsWith("TplEventSource") && source.IsEnabled());
        Console.WriteLine(isTraced ? "traced" : "plain");
    }

    public static async Task BeginEarly(Task signal)
    {
        await signal;
        Figures.Compute("early", 100);
        // This is no task, so nothing names the method that waits.
        using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(50));
        await timer.WaitForNextTickAsync();
    }

    static async Task Inner() => await Pricing.QuoteAsync("inner", 100);

    // Its work runs inside the call by which Inner() completes.
    static async Task Outer()
    {
        await Inner();
        Figures.Compute("outer", 100);
    }

    static async Task Offload() => await Task.Run(() => Figures.Compute("offload", 100));

    static async Task Spread()
    {
        await Task.Yield();
        Parallel.For(0, 4, i => Figures.Compute("spread", 25));
    }

    static async Task Fail()
    {
        await Task.Yield();
        throw new InvalidOperationException();
    }

    static async Task Catch()
    {
        try { await Fail(); }
        catch (InvalidOperationException) { Figures.Compute("catch", 100); }
    }

    static async Task Block()
    {
        await Task.Yield();
        Thread.Sleep(200);
    }

    static async Task Nest(int depth) => await (depth > 0 ? Nest(depth - 1) : Repo.LoadAsync());

    static async Task Fan() => await Task.WhenAll(Repo.LoadAsync(), Repo.LoadAsync(), Repo.LoadAsync());

    static async Task Limit() => await Repo.LoadAsync().WaitAsync(TimeSpan.FromHours(1));

    static async Task Wrap(Task task) => await task;

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static Task Hand() => Wrap(Wrap(Repo.LoadAsync()));

    static async Task Posted() => await Nest(2);

    static async Task Linger() => await new TaskCompletionSource().Task;

    static async Task Forget()
    {
        _ = Linger();
        await Task.Delay(200);
    }

    static async Task Twice()
    {
        await Task.Yield();
        Figures.AddLine("twice-line"); await Task.Delay(1000);
    }

    static async IAsyncEnumerable<int> Produce()
    {
        await Task.Delay(200);
        yield return 1;
    }

    static async Task Consume()
    {
        await foreach (int item in Produce())
            Figures.Compute("consume", 100);
    }

    public static async Task All()
    {
        await Outer();
        await Offload();
        await Spread();
        await Catch();
        await Block();
        await Figures.Time("nest", 1, 200, () => Nest(5));
        await Figures.Time("fan", 3, 200, Fan);
        await Figures.Time("limit", 1, 200, Limit);
        await Figures.Time("hand", 1, 200, Hand);
        await Figures.Time("forget", 1, 200, Forget);
        await Figures.Time("consume", 1, 200, Consume);
        await Twice();
    }

    public static void Run()
    {
        All().Wait();
        Pump.Run(() => Figures.Time("posted", 1, 200, Posted));
        Figures.Print();
    }

    static async Task Spin(int count)
    {
        for (int i = 0; i < count; i++)
            await Task.Yield();
    }

    static async Task Lose()
    {
        await Spin(30000);
        await Pricing.QuoteAsync("lost", 100);
    }

    static async Task Recover() => await Pricing.QuoteAsync("recovered", 100);

    // The test keeps the recorder from reading during the flood.
    public static void Flood()
    {
        Console.WriteLine("ready");
        Console.ReadLine();
        Lose().Wait();
        Console.WriteLine("flooded");
        Console.ReadLine();
        Recover().Wait();
    }
}

static class Program
{
    static void Main(string[] args)
    {
        switch (args.FirstOrDefault())
        {
            case "shapes": Shapes.Run(); break;
            case "flood": Shapes.Flood(); break;
            case "quote": Pricing.QuoteAsync("quote", 400).Wait(); break;
            case "idle":
                while (Console.ReadLine() != null)
                    Shapes.TellState().Wait();
                break;
            case "serve": Web.Serve(true, 48); break;
            default: Web.Serve(false, 48); break;
        }
    }
}
