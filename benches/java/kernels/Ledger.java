// Exercises uncontended monitors, atomics and thrown exceptions: transfers between bank accounts.
import java.util.concurrent.atomic.*;

public class Ledger {
    static final class OverdraftException extends Exception {
        final long shortfall;

        OverdraftException(int account, long shortfall) {
            super("account " + account + " is short of " + shortfall);
            this.shortfall = shortfall;
        }
    }

    static final class Account {
        final int id;
        private long balance = 5000;

        Account(int id) {
            this.id = id;
        }

        synchronized long balance() {
            return balance;
        }

        synchronized void deposit(long amount) {
            balance += amount;
        }

        synchronized void withdraw(long amount) throws OverdraftException {
            if (amount > balance) {
                throw new OverdraftException(id, amount - balance);
            }
            balance -= amount;
        }
    }

    private final AtomicLong volume = new AtomicLong();
    private final AtomicInteger attempts = new AtomicInteger();

    void transfer(Account from, Account to, long amount) throws OverdraftException {
        try {
            if (from == to) {
                throw new IllegalArgumentException("transfer to the same account");
            }
            synchronized (from.id < to.id ? from : to) {
                from.withdraw(amount);
                to.deposit(amount);
            }
            volume.addAndGet(amount);
        } finally {
            attempts.incrementAndGet();
        }
    }

    public static void main(String[] args) {
        int transfers = args.length > 0 ? Integer.parseInt(args[0]) : 3_000_000;
        Rng rng = new Rng(9);
        Ledger ledger = new Ledger();
        Account[] accounts = new Account[200];
        for (int id = 0; id < accounts.length; id++) {
            accounts[id] = new Account(id);
        }
        long overdrafts = 0, invalid = 0, checksum = 0;
        for (int i = 0; i < transfers; i++) {
            try {
                ledger.transfer(accounts[rng.nextInt(200)], accounts[rng.nextInt(200)], 1 + rng.nextInt(400));
            } catch (OverdraftException e) {
                overdrafts++;
                checksum += e.shortfall + e.getMessage().length();
            } catch (IllegalArgumentException e) {
                invalid++;
            }
        }
        for (Account account : accounts) {
            checksum = checksum * 31 + account.balance();
        }
        System.out.println(ledger.attempts + " attempts, " + overdrafts + " overdrafts, " + invalid + " invalid");
        System.out.println("volume " + ledger.volume + ", checksum " + checksum);
    }
}
