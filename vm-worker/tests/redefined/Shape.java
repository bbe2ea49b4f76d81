interface Shape {
    default int corners() {
        return 2;
    }
}
