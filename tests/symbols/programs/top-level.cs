// Top-level statements, whose methods and types all have made-up names.
await System.Threading.Tasks.Task.Yield();
await Wait();
Hidden.Run();

static async System.Threading.Tasks.Task Wait() => await System.Threading.Tasks.Task.Yield();

file static class Hidden
{
    public static void Run() { }
}
