"""Finding and reading source: files, text, outlines, trees and positions."""
