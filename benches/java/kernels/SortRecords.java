// Exercises sorting objects with chained comparators, through the library sort and a generic quicksort.
import java.util.*;

public class SortRecords {
    record Employee(int id, String name, int department, double salary) implements Comparable<Employee> {
        @Override
        public int compareTo(Employee other) {
            return Integer.compare(id, other.id);
        }
    }

    private static final Comparator<Employee> BY_NAME =
            Comparator.comparing(Employee::name).thenComparingInt(Employee::id);
    private static final Comparator<Employee> BY_DEPARTMENT_AND_PAY = Comparator.comparingInt(Employee::department)
            .thenComparing(Comparator.comparingDouble(Employee::salary).reversed());

    static <T> void quicksort(List<T> items, int low, int high, Comparator<? super T> order) {
        while (low < high) {
            T pivot = items.get((low + high) >>> 1);
            int left = low, right = high;
            while (left <= right) {
                while (order.compare(items.get(left), pivot) < 0) {
                    left++;
                }
                while (order.compare(items.get(right), pivot) > 0) {
                    right--;
                }
                if (left <= right) {
                    Collections.swap(items, left++, right--);
                }
            }
            quicksort(items, low, right, order);
            low = left;
        }
    }

    static long fold(long checksum, List<Employee> staff) {
        for (Employee employee : staff) {
            checksum = checksum * 31 + employee.id();
        }
        return checksum;
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 45;
        Rng rng = new Rng(5);
        String[] names = rng.nextWords(2000);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            List<Employee> staff = new ArrayList<>();
            for (int id = 0; id < 5000; id++) {
                staff.add(new Employee(id, names[rng.nextInt(names.length)], rng.nextInt(40), 2000 + 6000 * rng.nextDouble()));
            }
            staff.sort(BY_NAME);
            checksum = fold(checksum, staff);
            quicksort(staff, 0, staff.size() - 1, BY_DEPARTMENT_AND_PAY);
            checksum = fold(checksum, staff);
            Collections.sort(staff);
            checksum += Collections.binarySearch(staff, staff.get(round % staff.size()));
        }
        System.out.println("checksum " + checksum);
    }
}
