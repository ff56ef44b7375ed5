package edu.rit.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.StringTokenizer;

/** A kernel's parameters, as far as they are known: PTX gives their types, and the driver only their sizes. */
final class Signature {
    enum Kind {
        INTEGER,
        FLOATING,
        UNTYPED,
        /** A struct passed by value, or anything else that Java has no argument for. */
        OTHER
    }

    record Parameter(Kind kind, int offset, int bytes, String text) {}

    final List<Parameter> parameters = new ArrayList<>();

    /** Adds one at the next offset that is a multiple of its size. */
    void add(Kind kind, int bytes, String text) {
        parameters.add(new Parameter(kind, (bytes() + bytes - 1) / bytes * bytes, bytes, text));
    }

    int bytes() {
        if (parameters.isEmpty()) return 0;
        Parameter last = parameters.get(parameters.size() - 1);
        return last.offset + last.bytes;
    }

    /** From {@link Natives#parameters}, and null if that is. */
    static Signature ofPlaces(int[] places) {
        if (places == null) return null;
        Signature signature = new Signature();
        for (int i = 0; i < places.length; i += 2) {
            int offset = places[i];
            int bytes = places[i + 1];
            boolean isScalar = Integer.bitCount(bytes) == 1 && offset % bytes == 0;
            String text = (isScalar ? "" : "struct of ") + bytes + (bytes == 1 ? " byte" : " bytes");
            signature.parameters.add(new Parameter(isScalar ? Kind.UNTYPED : Kind.OTHER, offset, bytes, text));
        }
        return signature;
    }

    /** Null if no such entry is found. The driver has accepted the text. */
    static Signature inPtx(String ptx, String kernel) {
        String code = withoutComments(ptx);
        for (int at = code.indexOf(".entry"); at >= 0; at = code.indexOf(".entry", at + 1)) {
            int body = code.indexOf('{', at);
            String head = code.substring(at + ".entry".length(), body >= 0 ? body : code.length());
            StringTokenizer words = new StringTokenizer(head, " \t\r\n(;");
            if (!words.hasMoreTokens() || !words.nextToken().equals(kernel)) continue;
            Signature signature = new Signature();
            int open = head.indexOf('(');
            int close = head.indexOf(')');
            if (open < 0 || close < open) return signature;
            for (String declaration : head.substring(open + 1, close).split(",")) {
                if (!declaration.isBlank()) signature.addDeclared(declaration);
            }
            return signature;
        }
        return null;
    }

    /** As in {@code .param .u64 .ptr .align 4 name} or {@code .param .align 8 .b8 name[16]}. */
    private void addDeclared(String declaration) {
        int count = declaration.indexOf('[');
        for (StringTokenizer words = new StringTokenizer(declaration, " \t\r\n."); words.hasMoreTokens(); ) {
            String type = words.nextToken();
            int bytes = switch (type.substring(1)) {
                case "8" -> 1;
                case "16" -> 2;
                case "32" -> 4;
                case "64" -> 8;
                default -> 0;
            };
            Kind kind = switch (type.charAt(0)) {
                case 'u', 's' -> Kind.INTEGER;
                case 'f' -> Kind.FLOATING;
                case 'b' -> Kind.UNTYPED;
                default -> Kind.OTHER;
            };
            if (bytes == 0 || kind == Kind.OTHER) continue;
            add(count < 0 ? kind : Kind.OTHER, bytes, count < 0 ? type : type + declaration.substring(count).strip());
            return;
        }
        add(Kind.OTHER, 1, declaration.strip());
    }

    private static String withoutComments(String ptx) {
        StringBuilder code = new StringBuilder(ptx.length());
        int from = 0;
        for (int slash = ptx.indexOf('/'); slash >= 0; slash = ptx.indexOf('/', Math.max(from, slash + 1))) {
            String closer = ptx.startsWith("//", slash) ? "\n" : ptx.startsWith("/*", slash) ? "*/" : null;
            if (closer == null) continue;
            code.append(ptx.substring(from, slash)).append(' ');
            int end = ptx.indexOf(closer, slash + 2);
            from = end >= 0 ? end + closer.length() : ptx.length();
        }
        return code.append(ptx.substring(from)).toString();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "(", ")");
        for (Parameter parameter : parameters) text.add(parameter.text);
        return text.toString();
    }
}
