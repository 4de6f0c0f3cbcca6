g3 1 1 0	# problem flash
 9 7 0 0 7 	# vars, constraints, objectives, ranges, eqns
 6 0 0 0 0 0	# nonlinear constrs, objs; ccons: lin, nonlin, nd, nzlb
 0 0	# network constraints: nonlinear, linear
 9 0 0 	# nonlinear vars in constraints, objectives, both
 0 0 0 1	# linear network variables; functions; arith, flags
 0 0 0 0 0 	# discrete variables: binary, integer, nonlinear (b,c,o)
 27 0 	# nonzeros in Jacobian, obj. gradient
 20 15	# max name lengths: constraints, variables
 0 0 0 3 0	# common exprs: b,c,o,c1,o1
V9 0 1	#saturation[benzene]
o5	#^
n10
o0	#+
o16	#-
o3	# /
n1203.8
o0	#+
v7	#T
n-53.2
n4.018
C0	#equilibrium[benzene]
o0	#+
o2	#*
v0	#y[benzene]
v3	#P
o16	#-
o2	#*
v4	#x[benzene]
v9	#saturation[benzene]
V10 0 2	#saturation[toluene]
o5	#^
n10
o0	#+
o16	#-
o3	# /
n1343.9
o0	#+
v7	#T
n-53.8
n4.078
C1	#equilibrium[toluene]
o0	#+
o2	#*
v1	#y[toluene]
v3	#P
o16	#-
o2	#*
v5	#x[toluene]
v10	#saturation[toluene]
V11 0 3	#saturation[xylene]
o5	#^
n10
o0	#+
o16	#-
o3	# /
n1474.4
o0	#+
v7	#T
n-55.4
n4.146
C2	#equilibrium[xylene]
o0	#+
o2	#*
v2	#y[xylene]
v3	#P
o16	#-
o2	#*
v6	#x[xylene]
v11	#saturation[xylene]
C3	#balance[benzene]
o0	#+
o2	#*
v8	#vapour_fraction
v0	#y[benzene]
o2	#*
o0	#+
o2	#*
n-1
v8	#vapour_fraction
n1
v4	#x[benzene]
C4	#balance[toluene]
o0	#+
o2	#*
v8	#vapour_fraction
v1	#y[toluene]
o2	#*
o0	#+
o2	#*
n-1
v8	#vapour_fraction
n1
v5	#x[toluene]
C5	#balance[xylene]
o0	#+
o2	#*
v8	#vapour_fraction
v2	#y[xylene]
o2	#*
o0	#+
o2	#*
n-1
v8	#vapour_fraction
n1
v6	#x[xylene]
C6	#summation
n0
x9	# initial guess
0 0.3333333333333333	#y[benzene]
1 0.3333333333333333	#y[toluene]
2 0.3333333333333333	#y[xylene]
3 1.0	#P
4 0.3333333333333333	#x[benzene]
5 0.3333333333333333	#x[toluene]
6 0.3333333333333333	#x[xylene]
7 350	#T
8 0.5	#vapour_fraction
r	#7 ranges (rhs's)
4 0	#equilibrium[benzene]
4 0	#equilibrium[toluene]
4 0	#equilibrium[xylene]
4 0.4	#balance[benzene]
4 0.35	#balance[toluene]
4 0.25	#balance[xylene]
4 0	#summation
b	#9 bounds (on variables)
0 0 1	#y[benzene]
0 0 1	#y[toluene]
0 0 1	#y[xylene]
4 1.0	#P
0 0 1	#x[benzene]
0 0 1	#x[toluene]
0 0 1	#x[xylene]
0 250 550	#T
4 0.5	#vapour_fraction
k8	#intermediate Jacobian column lengths
3
6
9
12
15
18
21
24
J0 4	#equilibrium[benzene]
0 0
3 0
4 0
7 0
J1 4	#equilibrium[toluene]
1 0
3 0
5 0
7 0
J2 4	#equilibrium[xylene]
2 0
3 0
6 0
7 0
J3 3	#balance[benzene]
0 0
4 0
8 0
J4 3	#balance[toluene]
1 0
5 0
8 0
J5 3	#balance[xylene]
2 0
6 0
8 0
J6 6	#summation
0 1
1 1
2 1
4 -1
5 -1
6 -1
