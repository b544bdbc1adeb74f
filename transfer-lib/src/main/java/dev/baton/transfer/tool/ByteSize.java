package dev.baton.transfer.tool;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes such as {@code 512}, {@code 4K} or {@code 1MiB}, in powers of 1024. */
final class ByteSize implements ITypeConverter<Long> {
    private static final String UNITS = "KMG";
    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,8})(?:([KMG])(?:IB)?)?");

    @Override
    public Long convert(String text) {
        Matcher parts = FORM.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new TypeConversionException("'" + text + "' is not a size such as 512, 4K, 1M or 2G");
        }
        int power = parts.group(2) == null ? 0 : UNITS.indexOf(parts.group(2)) + 1;
        return Long.parseLong(parts.group(1)) << (10 * power);
    }

    static String format(long bytes) {
        int power = Math.min(UNITS.length(), Long.numberOfTrailingZeros(bytes) / 10);
        return power == 0 ? Long.toString(bytes) : (bytes >> (10 * power)) + UNITS.substring(power - 1, power);
    }
}
