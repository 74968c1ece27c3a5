// No name here may be one that formulas use, such as `accent`.
#let tint = rgb("#0072b2")
#let muted = rgb("#5f5f5f")
#let horizontalrule = line(length: 100%, stroke: 0.5pt + muted)

#let contents = context if query(heading).len() > 1 {
  set text(9pt)
  set par(leading: 0.45em)
  block(above: 1.2em, below: 0.6em)[*Contents*]
  outline(title: none, depth: 1)
}

#let answer(body) = block(fill: rgb("#f1f7fb"), stroke: (left: 2.5pt + tint), inset: 9pt, width: 100%, body)

#let pointer(body) = text(9pt, muted, body)

#let footer(body) = block(above: 2em, stroke: (top: 0.5pt + muted), inset: (top: 6pt), text(8pt, muted, body))

#let captioned(it) = if it.label == "" { (:) } else { (caption: [#strong(it.label + ".") #it.caption]) }

#let picture(it) = figure(
  layout(page => {
    let size = measure(image(it.file))
    image(it.file, width: calc.min(page.width, size.width, 14cm * (size.width / size.height)))
  }),
  kind: image,
  ..captioned(it),
)

// As large as it asks to be, if the line has room.
#let inline-picture(file, width, height) = box(layout(line => {
  let size = measure(image(file))
  let wanted = if type(width) == ratio { width * line.width } else if width != auto { width } else if (
    type(height) == length
  ) { height * (size.width / size.height) } else { size.width }
  image(file, width: calc.min(line.width, wanted, 20cm * (size.width / size.height)))
}))

#let inset = 4.5pt

// The width a column needs if its words wrap, and the width it would like.
#let widths(column) = {
  let widest(texts) = calc.max(0pt, ..texts.map(it => measure(it).width))
  let words(it) = it.split(regex("[ \u{200b}]"))
  let cells = widest(column.cells.dedup())
  let least = if column.numeric and cells < 110pt { cells } else {
    calc.max(calc.min(cells, 75pt), widest(column.cells.map(words).flatten().dedup()))
  }
  (
    least: calc.max(least, widest(words(column.heading).map(strong))) + 2 * inset + 0.5pt,
    ideal: calc.max(cells, widest((strong(column.heading),))) + 2 * inset + 0.5pt,
  )
}

#let panel(columns, room) = {
  let least = columns.map(it => it.least).sum()
  let wanted = columns.map(it => it.ideal).sum() - least
  let share = if wanted > 0pt { calc.clamp((room - least) / wanted, 0, 1) } else { 0 }
  table(
    columns: columns.map(it => it.least + share * (it.ideal - it.least)),
    align: (x, y) => (if columns.at(x).numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x: inset, y: 3.2pt),
    stroke: none,
    fill: (x, y) => if y > 0 and calc.even(y) { luma(247) },
    table.hline(stroke: 0.8pt),
    ..if columns.any(it => it.heading != "") {
      (table.header(table.hline(stroke: 0.8pt), ..columns.map(it => strong(it.heading)), table.hline(stroke: 0.4pt)),)
    },
    ..range(columns.first().cells.len()).map(row => columns.map(it => it.cells.at(row))).flatten(),
    table.hline(stroke: 0.8pt),
  )
}

// A table too wide for the page is cut into panels, each repeating the first column.
#let data-table(it) = if it.columns.len() > 0 {
  let long = it.columns.first().cells.len() > 22 or it.columns.len() > 20 or it.columns.any(
    column => column.cells.join("", default: "").len() > 900,
  )
  show figure: set block(breakable: long)
  figure(kind: table, ..captioned(it), layout(page => {
    set text(9pt, number-width: "tabular", hyphenate: false)
    set par(leading: 0.45em)
    context {
      let (first, ..rest) = it.columns.map(column => column + widths(column))
      let panels = ((first,),)
      for column in rest {
        let used = panels.last().map(it => it.least).sum()
        if used + column.least > page.width and panels.last().len() > 1 { panels.push((first,)) }
        panels.last().push(column)
      }
      for columns in panels { block(width: 100%, below: 0.8em, align(left, panel(columns, page.width))) }
    }
  }))
}

#let report(plain-title, title, body) = {
  set document(title: plain-title)
  set page(
    paper: "a4",
    margin: (x: 1.9cm, y: 2.1cm),
    footer: context text(8pt, muted)[#plain-title #h(1fr) #counter(page).display("1 of 1", both: true)],
  )
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
  set par(leading: 0.6em, spacing: 0.95em)
  set list(spacing: 0.75em)
  show heading: set block(above: 1.5em, below: 0.8em)
  show heading.where(level: 1): set text(13pt)
  show heading.where(level: 2): set text(11pt)
  show link: set text(tint)
  show raw.where(block: true): block.with(fill: luma(246), inset: 7pt, width: 100%, radius: 2pt)
  show raw.where(block: false): it => {
    show regex("\S{60}"): long => long + sym.zws
    it
  }
  // These style tables written in Markdown; `panel` sets its own.
  set table(stroke: (x, y) => (bottom: 0.4pt + if y == 0 { black } else { luma(215) }), inset: 4.5pt)
  show table: set text(9pt)
  show table: set align(left)
  set figure(numbering: none)
  show figure: set block(above: 1.3em, below: 1.3em)
  show figure.caption: it => block(sticky: it.kind == table, width: 100%, align(left, text(9pt, muted, it.body)))
  show figure.where(kind: table): set figure.caption(position: top)
  set smartquote(enabled: false)
  show figure.where(kind: table): set block(breakable: true)

  block(below: 1em, text(19pt, weight: "bold", title))
  body
}
