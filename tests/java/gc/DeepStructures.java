package gc;

import checks.Check;
import stressctl.Stresser;

/** Very long chains and very wide arrays are traced whole, without the collector's own stack overflowing. */
public final class DeepStructures {
    private record Link(int position, Object rest) {}

    private DeepStructures() {}

    public static void main(String[] args) throws Throwable {
        new Stresser(800).repeat(random -> {
            int length = 200_000 + random.nextInt(100_000);
            Object chain = null;
            Link[] wide = new Link[length];
            for (int i = 0; i < length; i++) {
                chain = new Link(i, i % 2 == 0 ? chain : new Object[] {chain});
                wide[i] = new Link(-i, wide);
            }
            System.gc();
            for (int i = length - 1; i >= 0; i--) {
                Link link = (Link) chain;
                Check.equal(i, link.position, "a link's position");
                chain = link.rest instanceof Object[] box ? box[0] : link.rest;
                Check.equal(-i, wide[i].position, "an element's position");
                Check.same(wide, wide[i].rest, "the array that an element points back at");
            }
        });
    }
}
