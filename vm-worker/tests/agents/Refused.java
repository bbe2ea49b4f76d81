class Refused {
    static class Field { }

    static class MoreMethods { }

    static class FewerMethods {
        void method() { }
    }

    static class Supertype { }

    static class Modifier { }

    static class MethodModifier {
        void method() { }
    }
}
