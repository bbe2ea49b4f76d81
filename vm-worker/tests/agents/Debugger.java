import com.sun.jdi.BooleanValue;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.Location;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.ExceptionEvent;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.MethodExitEvent;
import com.sun.jdi.event.ModificationWatchpointEvent;
import com.sun.jdi.event.WatchpointEvent;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.StepRequest;
import java.util.List;

/** Takes Debuggee through each of its calls, and prints what it finds. The argument is its port on loopback. */
public class Debugger {
    private static VirtualMachine vm;
    private static EventRequestManager requests;
    private static ClassType type;
    private static ThreadReference thread;

    public static void main(String[] arguments) throws Exception {
        attach(arguments[0]);
        stopIn("ready");
        localsOfCompiledCaller();
        popAndReturn();
        exceptions();
        callsAndFields();
        if (Runtime.version().feature() >= 21) {
            virtualThread();
        }
        runningThread();
    }

    private static void attach(String port) throws Exception {
        var connectors = Bootstrap.virtualMachineManager().attachingConnectors().stream();
        var connector = connectors.filter(it -> it.name().endsWith("SocketAttach")).findAny().orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(port);
        vm = connector.attach(settings);
        requests = vm.eventRequestManager();
        vm.eventQueue().remove();
        var preparation = requests.createClassPrepareRequest();
        preparation.addClassFilter("Debuggee");
        type = (ClassType) ((ClassPrepareEvent) runUntil(preparation)).referenceType();
    }

    private static Event runUntil(EventRequest request) throws Exception {
        request.enable();
        vm.resume();
        Event event = vm.eventQueue().remove().eventIterator().nextEvent();
        requests.deleteEventRequest(request);
        if (event instanceof LocatableEvent located) {
            thread = located.thread();
            System.out.println("stopped at " + describe(located.location()));
        }
        return event;
    }

    private static String describe(Location location) {
        return location.method().name() + ":" + location.lineNumber() + "@" + location.codeIndex();
    }

    private static void stopIn(String method) throws Exception {
        runUntil(requests.createBreakpointRequest(type.methodsByName(method).get(0).location()));
    }

    private static void step(int depth) throws Exception {
        runUntil(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
    }

    private static void showLocals(int depth) throws Exception {
        StackFrame frame = thread.frame(depth);
        for (LocalVariable variable : frame.visibleVariables()) {
            System.out.println("  " + describe(frame.location()) + " " + variable + " = " + frame.getValue(variable));
        }
    }

    private static void set(int depth, String name, Value value) throws Exception {
        thread.frame(depth).setValue(thread.frame(depth).visibleVariableByName(name), value);
    }

    private static void localsOfCompiledCaller() throws Exception {
        stopIn("inner");
        showLocals(1);
        set(1, "offset", vm.mirrorOf(500));
        set(1, "label", vm.mirrorOf("changed"));
        showLocals(1);
        System.out.println(type.invokeMethod(thread, type.methodsByName("inner").get(0), List.of(vm.mirrorOf(4)), 0));
        step(StepRequest.STEP_OUT);
        step(StepRequest.STEP_OVER);
        showLocals(0);
    }

    /** First under a compiled caller, then under a method handle. */
    private static void popAndReturn() throws Exception {
        for (int call = 0; call < 2; call++) {
            stopIn("callee");
            ObjectReference self = thread.frame(0).thisObject();
            System.out.println(thread.ownedMonitors().equals(List.of(self)) + " " + self.owningThread().name() + " " + self.entryCount());
            step(StepRequest.STEP_OVER);
            set(0, "value", vm.mirrorOf(7L));
            thread.popFrames(thread.frame(0));
            System.out.println("owns " + thread.ownedMonitors().size());
            stopIn("callee");
            showLocals(0);
            thread.forceEarlyReturn(vm.mirrorOf(40L + call));
        }
    }

    private static void exceptions() throws Exception {
        for (int count = 0; count < 2; count++) {
            var request = requests.createExceptionRequest(null, true, true);
            request.addClassFilter(type);
            var event = (ExceptionEvent) runUntil(request);
            System.out.println(event.exception().type().name() + " for " + describe(event.catchLocation()));
            showLocals(0);
        }
    }

    private static void callsAndFields() throws Exception {
        var entry = requests.createMethodEntryRequest();
        entry.addClassFilter(type);
        runUntil(entry);
        var read = (WatchpointEvent) runUntil(requests.createAccessWatchpointRequest(type.fieldByName("calls")));
        var write = (ModificationWatchpointEvent) runUntil(requests.createModificationWatchpointRequest(type.fieldByName("total")));
        System.out.println(read.valueCurrent() + " " + write.valueCurrent() + " " + write.valueToBe());
        var exit = requests.createMethodExitRequest();
        exit.addThreadFilter(thread);
        exit.addClassFilter(type);
        System.out.println(((MethodExitEvent) runUntil(exit)).returnValue());
        System.out.println(type.instances(0).equals(List.of(write.object())) + " " + vm.instanceCounts(List.of(type))[0]);
        System.out.println(write.object().referringObjects(0).contains(type.classObject()));
    }

    private static void virtualThread() throws Exception {
        stopIn("inVirtualThread");
        step(StepRequest.STEP_OVER);
        step(StepRequest.STEP_OVER);
        showLocals(0);
        set(0, "before", vm.mirrorOf(6));
        System.out.println(thread.type().name() + " in " + thread.threadGroup().name());
    }

    /** It is suspended wherever it is in a loop that has been compiled by then. */
    private static void runningThread() throws Exception {
        ThreadReference main = vm.allThreads().stream().filter(it -> it.name().equals("main")).findAny().orElseThrow();
        vm.resume();
        while (!((BooleanValue) type.getValue(type.fieldByName("isSpinning"))).value()) {
            Thread.sleep(10);
        }
        Thread.sleep(200);
        main.suspend();
        System.out.println(main.isSuspended() + " in " + main.frame(0).location().method().name());
        main.forceEarlyReturn(vm.mirrorOf(9));
        try {
            main.resume();
            while (true) {
                vm.eventQueue().remove().resume();
            }
        } catch (VMDisconnectedException expected) {
            System.out.println("disconnected");
        }
    }
}
