class Refused {
    static class Field {
        int field;
    }

    static class MoreMethods {
        void method() { }
    }

    static class FewerMethods { }

    static class Supertype implements Cloneable { }

    static final class Modifier { }

    static class MethodModifier {
        synchronized void method() { }
    }
}
