"""One small file in each text format, as another program would write it."""

SAMPLES = {
    "gephi.gexf": """<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3"><graph defaultedgetype="undirected">
<attributes class="node"><attribute id="0" title="age" type="integer"><default>3</default></attribute>
<attribute id="1" title="tags" type="liststring"/></attributes>
<nodes><node id="a" label="Zoë"><attvalues><attvalue for="1" value="[x, y]"/></attvalues>
<viz:color r="255" g="0" b="16"/><viz:position x="1.5" y="2"/></node>
<node id="b"><attvalues><attvalue for="0" value="4" start="2001"/></attvalues></node></nodes>
<edges><edge id="0" source="a" target="b" weight="2.5"/></edges></graph></gexf>""",
    "plain.graphml": """<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed"><node id="a"/><node id="b"/><edge source="a" target="b"><data key="w">2.5</data></edge>
</graph></graphml>""",
    "newman.gml": """Creator "someone" # remark
graph
[ directed 1 node [ id 5 label "Zoë" graphics [ x 1.5 ] ] node [ id 9 label "two
lines" ] edge [ source 5 target 9 value 2 ] edge [ source 5 target 9 ] ]""",
    "lists.net": """% remark
*Network friends
*Vertices 3
1 "Zoë B" 0.1 0.2 box ic Red
2 Bo
3 "Cy"
*Arcs :1 "likes"
1 2 2.5 c Blue
*Arcslist
2 1 3
*Partition groups
*Vertices 3
1
1
2""",
    "two-mode.net": '*Vertices 3 1\n1 "Ann"\n2 "Tea"\n3 "Jam"\n*Matrix\n0 2\n',
    "clusters.dot": """/* remark */ strict digraph "g" { rankdir=LR; node [shape=box]
  subgraph cluster_1 { label="Team"; node [color=red]; a; "Zoë " + "B" [label=<<b>x</b>>] }
  a:n -> {b c} [weight="2.5"]  // remark
  a -> b [style=bold]; b -> "say \\"hi\\"" }""",
    "d3.json": '{"nodes": [{"name": "Ann", "group": 1}, {"name": "Bo"}], '
    '"links": [{"source": 1, "target": 0, "value": 2}]}',
    "graphology.json": """{"options": {"type": "undirected"}, "nodes": [{"key": "a", "attributes": {"label": "Ann"}}],
"edges": [{"source": "a", "target": "b", "attributes": {"weight": 2}}]}""",
    "cytoscape.json": """[{"data": {"id": "a", "name": "Ann"}, "position": {"x": 1, "y": 2}}, {"data": {"id": "b"}},
{"data": {"id": "e", "source": "a", "target": "b", "interaction": "pp"}}]""",
    "band.ttl": """@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:The_Band a :Band ; :name "The Band"@en ; :formed "1967-01-02"^^xsd:date ;
  :genre "folk", "rock" ; :member [ :age 30 ] .""",
    "snap.txt": "# Undirected graph\n# FromNodeId\tToNodeId\n007\t1\n1\t2\n",
    "triples.txt": "ann\tknows\tbo\nbo\tknows\tcy\n",
    "typed.txt": "Ann Lee -> Bo\nBo -> Cy\n",
    "networkx.edgelist": "a b {'weight': 2, 'colour': 'dark red'}\nb c {}\n",
    "headerless.csv": "1,2,0.5\n2,3,1\n",
    "apoc.csv": "_id,_labels,name,_start,_end,_type\n1,:Person,Ann,,,\n2,:Person,Bo,,,\n,,,1,2,KNOWS\n",
    "matrix.csv": ";a;b;c\na;0;2;0\nb;0;0;0\nc;0;0;0\n",
    "cytoscape-table.csv": "name,interaction\nA (pp) B,pp\n",
    "network.sif": "a pp b c\n",
    "konect.txt": "% bip unweighted\n#remark\n1 1\n",
    "adjacency.json": '{"directed": false, "nodes": [{"id": 0}, {"id": 1}], "adjacency": [[{"id": 1}], [{"id": 0}]]}',
    "apoc.json": """{"type": "node", "id": "0", "properties": {"name": "Ann"}}
{"type": "relationship", "id": "9", "label": "KNOWS", "start": {"id": "0"}, "end": {"id": "1"}}""",
    "staff.csv": "id,name,manager_id\n1,Ann,\n2,Bo,1\n",
    "igraph.gml": 'Version 1 graph [ node [ id 0 name "A&amp;B" top Inf ] node [ id 1 ]\n'
    "edge [ source 1 target 0 weight 3e-09 ] ]",
    "chart.mmd": """---
title: Orders
---
%% remark
graph TD;
  subgraph back [Back office]
    pay{{"Paid #quot;in full#quot;?"}}:::warm -- yes --> ship[/Ship<br>it/] & bill
  end
  my-cart@{ shape: cyl, label: "Cart" } e1@-.->|next| pay
  ship ~~~ bill
  e1@{ animate: true }
  classDef warm fill:#f96;""",
    "weights.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% remark\n3 3 2\n2 1 0.5\n2 2 4\n",
    "neighbours.adjlist": "# remark\na b c\nb\nd\n",
    "layout.lgl": "# a\nb 2\nc\n# d\n",
    "plants.rdf": """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
<rdf:Description rdf:about="&ex;fern"><label xml:lang="fr">fougère</label><likes rdf:resource="&ex;shade"/>
</rdf:Description></rdf:RDF>""",
    "page.jsonld": '{"@context": "https://schema.org", "@id": "urn:a", "knows": {"name": "Bo"}}',
    "sources.trig": "@prefix : <urn:> . :one { :a :p :b } :two { :a :p :b }",
    "memory.json": """{"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Sings"]}
{"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Rows"]}
{"type": "relation", "from": "Ann", "to": "Bo", "relationType": "coaches"}""",
    "triples.json": '{"entities": ["a", "b"], "edges": ["feeds"], "relations": [["a", "feeds", "b"]]}',
    "kumu.json": """{"elements": [{"_id": "e1", "attributes": {"label": "Ann", "element type": "Person"}},
{"_id": "e2", "label": "Bo"}], "connections": [{"from": "e1", "to": "Bo", "direction": "mutual"}]}""",
    "jgf.json": """{"graphs": [{"directed": false, "nodes": {"a": {"metadata": {"age": 3}}, "b": {}},
"edges": [{"source": "a", "target": "b", "relation": "near"}]}]}""",
    "browser.json": """[{"n": {"identity": 4, "labels": ["Van", "Red"], "properties": {"kind": "old", "type": "B"}},
"r": {"identity": 4, "start": 4, "end": 5, "type": "TOWS", "properties": {"type": "rope"}}}]""",
}
