package org.openjdk.jmh.infra;

/** A thread's place. The threads form groups, and those of a group that run one method form a subgroup. */
public final class ThreadParams {
    private final int index;
    private final int count;
    private final int[] subgroupSizes;
    private final int subgroup;
    private final int indexInSubgroup;

    /** {@code count} is a multiple of the sum of {@code subgroupSizes}. */
    public ThreadParams(int index, int count, int[] subgroupSizes) {
        this.index = index;
        this.count = count;
        this.subgroupSizes = subgroupSizes.clone();
        int passed = 0;
        int rest = getGroupThreadIndex();
        while (rest >= subgroupSizes[passed]) {
            rest -= subgroupSizes[passed++];
        }
        subgroup = passed;
        indexInSubgroup = rest;
    }

    public int getThreadIndex() {
        return index;
    }

    public int getThreadCount() {
        return count;
    }

    public int getGroupIndex() {
        return index / getGroupThreadCount();
    }

    public int getGroupCount() {
        return count / getGroupThreadCount();
    }

    public int getGroupThreadIndex() {
        return index % getGroupThreadCount();
    }

    public int getGroupThreadCount() {
        int sum = 0;
        for (int size : subgroupSizes) {
            sum += size;
        }
        return sum;
    }

    public int getSubgroupIndex() {
        return subgroup;
    }

    public int getSubgroupCount() {
        return subgroupSizes.length;
    }

    public int getSubgroupThreadIndex() {
        return indexInSubgroup;
    }

    public int getSubgroupThreadCount() {
        return subgroupSizes[subgroup];
    }
}
