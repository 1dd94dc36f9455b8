// The layout of every PDF. `pdf.Document` gives the parts as JSON, so no text is ever read as markup.
#let given = json("parts.json")
#let (ink, muted, rule, brand) = ("#16232b", "#55646e", "#dfe5e8", "#0f766e").map(rgb)

#set document(title: given.title, date: none)
#set text(font: given.fonts, size: 10pt, fill: ink, top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.35em, spacing: 10pt)
#set strong(delta: 200)
#set page(
  paper: "a4",
  margin: 20mm,
  footer: context text(8pt, muted)[#given.title #h(1fr) #given.page #here().page()],
)
#show title: set text(22pt, brand, weight: "semibold")
#show heading: set text(13pt, weight: "semibold")
#show heading: set block(above: 18pt, below: 8pt)
// A long code or address may break anywhere, rather than run into the next column.
#show regex("[!-~]{24,}"): word => word.text.clusters().join(h(0.001pt))

#let caption(words) = text(8.5pt, muted, words)
#let label(words) = strong(caption(words))
#let picture(file, width, height) = image(file, width: width * 1mm, height: height * 1mm)

// A column of numbers is never narrower than its longest, which would run into the one before it.
#let widths(part) = part.widths.enumerate().map(((x, width)) => {
  let share = (page.width - 40mm) * width / part.widths.sum()
  let needed = calc.min(measure(strong(part.longest.at(x))).width + 10pt, 2 * share)
  if x in part.numeric { calc.max(share, needed) } else { width * 1fr }
})

#let disc(colour, words) = circle(radius: 7pt, fill: colour, stroke: 0.8pt + white, inset: 0pt, align(
  center + horizon,
  text(6.5pt, white, weight: "semibold", words),
))
#let pin = (
  numbered: words => disc(brand, words),
  place: words => rotate(45deg, square(size: 6pt, fill: rgb("#c2410c"), stroke: 0.8pt + white)),
  name: words => text(7.5pt, muted, words),
)

#let draw = (
  letterhead: part => grid(
    columns: (1fr, 1fr),
    if part.logo != none { picture(..part.logo) },
    align(right, part.sender),
  ) + block(above: 16pt, below: 14pt, title()),
  heading: part => heading(part.text),
  text: part => par(part.text),
  note: part => par(caption(part.text)),
  facts: part => grid(
    columns: (1fr,) * part.facts.len(),
    gutter: 12pt,
    ..part.facts.map(((name, value)) => [#label(name) \ #value]),
  ),
  table: part => context table(
    columns: widths(part),
    align: (x, y) => if x in part.numeric { right } else { left },
    inset: (x, y) => (left: if x > 0 { 6pt } else { 0pt }, right: 4pt, y: 4.5pt),
    stroke: (x, y) => if y <= part.rows.len() { (bottom: 0.5pt + rule) },
    table.header(..part.header.map(label)),
    ..part.rows.flatten(),
    ..part.totals.flatten().map(strong),
  ),
  bars: part => block(breakable: false, grid(
    columns: (auto, ..(1fr,) * part.heights.len()),
    rows: (100pt, 14pt),
    stroke: (x, y) => if x > 0 and y == 0 { (y: 0.5pt + rule) },
    pad(right: 4pt, align(right, caption(part.highest) + v(1fr) + caption("0"))),
    ..part.heights.map(height => align(center + bottom, rect(width: 75%, height: height * 100pt, fill: brand))),
    none,
    ..part.labels.map(name => place(center + bottom, box(width: 60pt, caption(name)))),
  )),
  picture: part => block(breakable: false, stack(spacing: 4pt, picture(..part.picture), caption(part.caption))),
  gallery: part => grid(
    columns: (1fr,) * part.pictures.len(),
    gutter: 6pt,
    ..part.pictures.map(((file, words)) => stack(
      spacing: 4pt,
      image(file, width: 100%, height: part.height * 1mm, fit: "contain"),
      ..if words != "" { (align(center, caption(words)),) },
    )),
  ),
  map: part => block(breakable: false, stroke: 0.5pt + rule, {
    let (_, width, height) = part.ground
    picture(..part.ground)
    for (x, y, words, look) in part.pins {
      let centred = box(width: 40mm, height: 6mm, align(center + horizon, pin.at(look)(words)))
      place(top + left, dx: x * width * 1mm - 20mm, dy: y * height * 1mm - 3mm, centred)
    }
  }),
  link: part => par(link(part.address, text(8.5pt, brand, part.text))),
  page: part => pagebreak(weak: true),
)

#for part in given.parts { draw.at(part.kind)(part) }
