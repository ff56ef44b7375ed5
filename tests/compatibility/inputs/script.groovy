import groovy.json.*
import groovy.transform.*

@Canonical class Book { String title; int pages }
@CompileStatic long fibonacci(int n) { n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }

def books = [new Book('Emma', 470), new Book('Kim', 290)]
println books.collectEntries { [it.title, it.pages] }.findAll { it.value > 300 }
String.metaClass.twice = { -> delegate * 2 }
println "${'ab'.twice()} ${fibonacci(20)} ${(1..2000).sum { it % 7 }} ${2**70}"
println new JsonSlurper().parseText(JsonOutput.toJson(books*.title))
new groovy.xml.MarkupBuilder().shelf { books.each { book(pages: it.pages, it.title) } }
