// PDFBox: writes an encrypted document, reads it back and renders it with Java 2D.
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.*;
import javax.imageio.ImageIO;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.encryption.*;
import org.apache.pdfbox.rendering.PDFRenderer;

public class Pages {
    public static void main(String[] args) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (PDDocument document = new PDDocument()) {
            document.addPage(new PDPage());
            try (PDPageContentStream page = new PDPageContentStream(document, document.getPage(0))) {
                page.setNonStrokingColor(Color.ORANGE);
                page.moveTo(50, 50);
                page.curveTo(100, 700, 500, 700, 550, 50);
                page.fillAndStroke();
            }
            document.protect(new StandardProtectionPolicy("owner", "reader", new AccessPermission()));
            document.save(bytes);
        }
        try (PDDocument document = PDDocument.load(bytes.toByteArray(), "reader")) {
            BufferedImage image = new PDFRenderer(document).renderImage(0, 0.5f);
            System.out.println(ImageIO.write(image, "png", new File("page.png")) && ImageIO.write(image, "jpeg", new File("page.jpg")));
        }
    }
}
