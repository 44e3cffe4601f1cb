// Works for a moment, prints its arguments and ends with a status of its own.
class Echo
{
    static long sink;

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static void Work()
    {
        for (int i = 0; i < 40000000; i++) sink = sink * 31 + i;
    }

    static int Main(string[] arguments)
    {
        Work();
        System.Console.WriteLine(string.Join("|", arguments));
        return 7;
    }
}
