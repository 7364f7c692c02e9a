package dev.aerie.modules.timeseries.aggregation;

/** AVG. It keeps the sum until that would overflow, and the running mean from then on. */
final class MeanAccumulator extends Accumulator {
    private double total;
    private double count;
    private boolean isTotalTheMean;

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        double sum = total;
        for (int i = from; i < to; i++) {
            sum += values[i];
        }
        if (Double.isFinite(sum) && !isTotalTheMean) { // so no value is NaN
            total = sum;
            count += to - from;
        } else {
            for (int i = from; i < to; i++) {
                addChecked(values[i]);
            }
        }
        hasSamples = count > 0;
    }

    private void addChecked(double value) {
        if (Double.isNaN(value)) {
            return;
        }
        count++;
        if (!Double.isFinite(total) || !Double.isFinite(value)) {
            total += value;
        } else if (isTotalTheMean) {
            total += value / count - total / count;
        } else if (Double.isFinite(total + value)) {
            total += value;
        } else {
            total = total / count + value / count;
            isTotalTheMean = true;
        }
    }

    @Override
    public double getResult() {
        return isTotalTheMean ? total : total / count;
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(total);
        fields[1] = Double.doubleToLongBits(count);
        fields[2] = isTotalTheMean ? 1 : 0;
    }

    @Override
    void loadFields(long[] fields) {
        total = Double.longBitsToDouble(fields[0]);
        count = Double.longBitsToDouble(fields[1]);
        isTotalTheMean = fields[2] != 0;
        hasSamples = count > 0;
    }

    @Override
    void clear() {
        total = 0;
        count = 0;
        isTotalTheMean = false;
    }
}
