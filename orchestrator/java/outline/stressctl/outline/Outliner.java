package stressctl.outline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Lists what JMH's and jcstress's annotations say in a compilation. What they mean is left to the runner. */
final class Outliner extends AbstractProcessor {
    private static final String PACKAGES = "org\\.openjdk\\.(jmh|jcstress)\\.annotations";

    private final List<Object> classes = new ArrayList<>();
    private final List<Object> controls = new ArrayList<>();

    @Override
    public Set<String> getSupportedAnnotationTypes() {
        return Collections.singleton("*");
    }

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latest();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        ElementFilter.typesIn(round.getRootElements()).forEach(this::visit);
        return true;
    }

    Map<String, Object> outline() {
        return object("classes", classes, "controls", controls);
    }

    private void visit(TypeElement type) {
        noteControl(type, type, "*");
        for (Element member : type.getEnclosedElements()) {
            if (member instanceof ExecutableElement) {
                noteControl(member, type, member.getSimpleName().toString());
            }
        }
        if (!type.getModifiers().contains(Modifier.ABSTRACT)) {
            classes.add(describe(type));
        }
        ElementFilter.typesIn(type.getEnclosedElements()).forEach(this::visit);
    }

    private void noteControl(Element marked, TypeElement owner, String method) {
        Map<String, Object> control = marks(marked).get("CompilerControl");
        if (control != null) {
            controls.add(object("mode", control.get("value"), "class", binaryName(owner), "method", method));
        }
    }

    private Map<String, Object> describe(TypeElement type) {
        List<Object> marks = new ArrayList<>();
        List<Object> benchmarks = new ArrayList<>();
        Set<String> signatures = new HashSet<>();
        for (TypeElement owner : lineage(type)) {
            marks.add(marks(owner));
            for (ExecutableElement method : ElementFilter.methodsIn(owner.getEnclosedElements())) {
                // An override counts once.
                if (marks(method).containsKey("Benchmark") && signatures.add(method.toString())) {
                    benchmarks.add(object(
                            "name", method.getSimpleName().toString(),
                            "class", binaryName(owner),
                            "marks", marks(method),
                            "params", parameters(type, method)));
                }
            }
        }
        long actors = type.getEnclosedElements().stream().filter(it -> marks(it).containsKey("Actor")).count();
        return object(
                "name", type.getQualifiedName().toString(),
                "binary_name", binaryName(type),
                "marks", marks,
                "benchmarks", benchmarks,
                "actors", actors);
    }

    /** The values of the fields with {@code @Param} in all states that a benchmark gets to, by their names. */
    private Map<String, Object> parameters(TypeElement owner, ExecutableElement benchmark) {
        Map<String, Object> found = new TreeMap<>();
        Set<TypeElement> visited = new HashSet<>();
        for (VariableElement argument : benchmark.getParameters()) {
            addParameters(declaration(argument.asType()), visited, found);
        }
        addParameters(owner, visited, found);
        return found;
    }

    private void addParameters(TypeElement state, Set<TypeElement> visited, Map<String, Object> found) {
        if (!visited.add(state)) {
            return;
        }
        List<VariableElement> dependencies = new ArrayList<>();
        for (TypeElement owner : lineage(state)) {
            for (Element member : owner.getEnclosedElements()) {
                Map<String, Map<String, Object>> marks = marks(member);
                if (marks.containsKey("Param")) {
                    Object values = marks.get("Param").getOrDefault("value", constants(declaration(member.asType())));
                    found.putIfAbsent(member.getSimpleName().toString(), values);
                } else if (marks.containsKey("Setup") || marks.containsKey("TearDown")) {
                    dependencies.addAll(((ExecutableElement) member).getParameters());
                }
            }
        }
        for (VariableElement dependency : dependencies) {
            addParameters(declaration(dependency.asType()), visited, found);
        }
    }

    private static List<Object> constants(TypeElement type) {
        List<Object> names = new ArrayList<>();
        for (Element member : type == null ? Collections.<Element>emptyList() : type.getEnclosedElements()) {
            if (member.getKind() == ElementKind.ENUM_CONSTANT) {
                names.add(member.getSimpleName().toString());
            }
        }
        return names;
    }

    /** The class, and then its superclasses. */
    private static List<TypeElement> lineage(TypeElement type) {
        List<TypeElement> lineage = new ArrayList<>();
        for (TypeElement it = type; it != null && !lineage.contains(it); it = declaration(it.getSuperclass())) {
            lineage.add(it);
        }
        return lineage;
    }

    /** Null for what is no class, or one that is missing. */
    private static TypeElement declaration(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED ? (TypeElement) ((DeclaredType) type).asElement() : null;
    }

    /** The annotations that are written on it, by their simple names, each with the elements that are written. */
    private static Map<String, Map<String, Object>> marks(Element marked) {
        Map<String, Map<String, Object>> marks = new LinkedHashMap<>();
        for (AnnotationMirror annotation : marked.getAnnotationMirrors()) {
            Element type = annotation.getAnnotationType().asElement();
            if (type.toString().matches(PACKAGES + "\\.\\w+")) {
                Map<String, Object> values = new LinkedHashMap<>();
                annotation.getElementValues()
                        .forEach((key, it) -> values.put(key.getSimpleName().toString(), plain(it)));
                marks.put(type.getSimpleName().toString(), values);
            }
        }
        return marks;
    }

    private static Object plain(Object annotationValue) {
        Object value = ((AnnotationValue) annotationValue).getValue();
        if (value instanceof List) {
            return ((List<?>) value).stream().map(Outliner::plain).collect(Collectors.toList());
        }
        if (value instanceof VariableElement) {
            return ((VariableElement) value).getSimpleName().toString();
        }
        return value instanceof Number ? value : value.toString();
    }

    private String binaryName(TypeElement type) {
        return processingEnv.getElementUtils().getBinaryName(type).toString();
    }

    private static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }
}
