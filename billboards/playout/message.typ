// An urgent message, as large as fits. A point is a pixel.
#let message = json(bytes(sys.inputs.message))
#let (width, height) = (message.width * 1pt, message.height * 1pt)
#let room = (width: 0.84 * width, height: 0.84 * height)
#let legible = 8pt

#set page(width: width, height: height, margin: 0pt, fill: rgb("#9f1d14"))
#set text(font: message.fonts, fill: white, weight: "semibold", top-edge: 0.9em, bottom-edge: -0.3em)
#set par(leading: 0.05em, spacing: 0.05em)

#let written(lines, size) = block(width: room.width, {
  set align(center)
  for line in lines {
    set text(size: size, dir: if line.rtl { rtl } else { ltr })
    par(if line.text == "" { sym.space.nobreak } else { line.text })
  }
})

#let largest(lines) = {
  let widest = calc.max(1pt, ..message.words.map(word => measure(text(size: 100pt, word)).width))
  let size = calc.min(calc.min(width, height) / 4, 99pt * (room.width / widest))
  while measure(written(lines, size)).height > room.height { size *= 0.9 }
  size
}

// Where its lines would be too small to read, the text runs on. It is never left out.
#context {
  let lines = if largest(message.spaced) >= legible { message.spaced } else { message.run-on }
  place(center + horizon, written(lines, largest(lines)))
}
