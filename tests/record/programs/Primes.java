/** Spends most of its time in one method, which the interpreter calls. */
public class Primes {
  static int count(int limit) {
    int found = 0;

    for (int i = 2; i < limit; i++) {
      boolean isPrime = true;

      for (int j = 2; j * j <= i && isPrime; j++)
        isPrime = i % j != 0;
      found += isPrime ? 1 : 0;
    }
    return found;
  }

  public static void main(String[] arguments) {
    System.out.println(ProcessHandle.current().pid());
    System.out.println(count(2000000));
  }
}
