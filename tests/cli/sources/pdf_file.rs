//! Writes small PDFs, set in Courier with Adobe's standard encoding.

/// The `fi` ligature, as a PDF string holds it. An `'` is drawn curly.
pub const FI: &str = "\\256";

/// It is not embedded, and names its characters only by a standard CMap.
const JAPANESE: &str = "<< /Type /Font /Subtype /Type0 /BaseFont /Ryumin-Light /Encoding /UniJIS-UCS2-H \
    /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Ryumin-Light \
    /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>";

/// Draws lines of 10 points downwards from `(x, y)`.
pub fn column(x: i32, y: i32, lines: &[&str]) -> String {
    let baselines = (0..).map(|index| y - 12 * index);
    let lines = lines.iter().zip(baselines);
    lines.map(|(text, y)| line(x, y, 10, text)).collect()
}

pub fn line(x: i32, y: i32, size: i32, text: &str) -> String {
    format!("BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

/// A PDF whose pages have these contents.
pub fn pdf(pages: &[String]) -> Vec<u8> {
    let streams: Vec<Vec<u8>> = pages
        .iter()
        .map(|page| stream("", page.as_bytes()))
        .collect();
    pdf_of_streams(&streams, "")
}

pub fn stream(keys: &str, data: &[u8]) -> Vec<u8> {
    let head = format!("<< {keys} /Length {} >>\nstream\n", data.len());
    [head.as_bytes(), data, b"\nendstream"].concat()
}

/// `trailer` is added to the trailer's keys.
pub fn pdf_of_streams(streams: &[Vec<u8>], trailer: &str) -> Vec<u8> {
    pdf_with(streams, trailer, &stream("", b""))
}

/// Besides `/F1`, a page has the Japanese font `/F2`, the state `/Clear`, and `figure` as `/X`.
pub fn pdf_with(streams: &[Vec<u8>], trailer: &str, figure: &[u8]) -> Vec<u8> {
    let count = streams.len();
    let kids: String = (0..count)
        .map(|page| format!("{} 0 R ", 4 + 2 * page))
        .collect();
    let japanese = 4 + 2 * count;
    let widths = "600 ".repeat(256);

    let mut objects: Vec<Vec<u8>> = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {count} >>").into(),
        format!(
            "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /StandardEncoding \
             /FirstChar 0 /LastChar 255 /Widths [{widths}] >>"
        )
        .into(),
    ];
    for stream in streams {
        let page = format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {} 0 R \
             /Resources << /Font << /F1 3 0 R /F2 {japanese} 0 R >> /XObject << /X {} 0 R >> \
             /ExtGState << /Clear << /ca 0 >> >> >> >>",
            objects.len() + 2,
            japanese + 1
        );
        objects.extend([page.into(), stream.clone()]);
    }

    objects.extend([JAPANESE.into(), figure.to_vec()]);

    let size = objects.len() + 1;
    let mut file = b"%PDF-1.4\n".to_vec();
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend(
            [
                format!("{number} 0 obj\n").as_bytes(),
                &object,
                b"\nendobj\n",
            ]
            .concat(),
        );
    }

    let start = file.len();
    table += &format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n");
    table += &format!("startxref\n{start}\n%%EOF\n");
    [file, table.into()].concat()
}
