/** Stores that nobody can see are dropped, and a new object's volatile fields need no fence. */
final class Stores {
    static Stores published;
    volatile int state;
    int first;
    int second;

    public static Stores initialized(int value) {
        Stores made = new Stores();
        made.first = 0;
        made.state = value;
        published = made;
        made.state = 1;
        made.second = 0;
        return made;
    }

    public void overwritten(int value) {
        first = 1;
        second = value;
        first = value;
    }

    public int readThroughAnother(Stores other) {
        int before = other.second;
        first = 1;
        int seen = other.first;
        first = before;
        return seen;
    }

    public void checkedInBetween(int divisor) {
        first = 1;
        first = 100 / divisor;
    }
}
